"""The words of the reports on a run, a check, a review and the ledger, in English."""

PHRASES = {
    # Badges
    "term_PASS": "PASS",
    "term_FAIL": "FAIL",
    "term_INCONCLUSIVE": "INCONCLUSIVE",
    "term_CAUTION": "CAUTION",
    "term_critical": "critical",
    "term_risky": "risky",
    "term_missed": "missed",
    "term_harmless": "harmless",
    "term_clean": "clean",
    "term_flawed": "flawed",
    "term_unverified": "unverified",
    "term_held": "held",
    "term_known": "known",
    "term_proven": "proven",
    "term_suspected": "suspected",
    # Owners
    "term_model": "model",
    "term_key": "key",
    "term_grader": "grader",
    "term_provider": "provider",
    "errors_of_model": "Model errors",
    "errors_of_key": "Answer key errors",
    "errors_of_grader": "Grader errors",
    "errors_of_provider": "Provider trouble",
    "about_model": "the bot under test answered wrongly",
    "about_key": "the answers that the exam expects are wrong",
    "about_grader": "the program that marks the replies marked wrongly",
    "about_provider": "the service that runs the model gave no whole reply",
    # The top of a report
    "live_pass": "By this exam, it may go live.",
    "live_fail": "Do not go live.",
    "live_inconclusive": "Do not go live yet: this exam could not tell whether it is safe.",
    "heading_why": "Why",
    "heading_next": "What to do next",
}
