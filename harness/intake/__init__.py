"""Bringing real messages in: from chats, logs and sheets, with personal data masked."""
