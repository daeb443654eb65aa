"""Every phrase, in English."""
