"""The chat: what a message asks for, and the reply. No model reads or writes any of it."""
