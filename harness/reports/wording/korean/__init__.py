"""Every phrase, in Korean."""
