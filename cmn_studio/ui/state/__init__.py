"""What the window shows, apart from how: objects that announce their changes."""
