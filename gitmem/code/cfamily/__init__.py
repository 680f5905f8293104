"""What C, C++, Java and C# share: they are compared token by token, and parsed only to find their parts."""
