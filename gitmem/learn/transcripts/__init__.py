"""Reading each client's transcript into turns."""
