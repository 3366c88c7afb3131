"""What the laws say. A statement is trusted to say the right thing, never to be true."""
