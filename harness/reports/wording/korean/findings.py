"""What findings and verdicts say, in Korean, by the topic of their facts."""

PHRASES: dict[str, str] = {}
