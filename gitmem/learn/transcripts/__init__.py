"""Reading a session's transcript into turns. Each client's own format is described in `gitmem/clients/`."""
