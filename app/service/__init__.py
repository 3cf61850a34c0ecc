"""What a caller can ask of Sameframe, whether by HTTP, chat or command."""
