"""What a range of commits does to memory."""
