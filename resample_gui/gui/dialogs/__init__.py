"""Windows of their own: messages, the import preview, exports and the manual."""
