"""How long whole processes take, beside bare Python and two peers."""
