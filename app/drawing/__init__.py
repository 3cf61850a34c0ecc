"""Type, colours and crops for the pictures that Sameframe draws itself. All of it blocks: use a thread."""
