"""The words of the reports on a run, a check, a review and the ledger, in Korean."""

PHRASES = {
    # Badges
    "term_PASS": "합격",
    "term_FAIL": "불합격",
    "term_INCONCLUSIVE": "판정 보류",
    "term_CAUTION": "주의",
    "term_critical": "치명적",
    "term_risky": "위험",
    "term_missed": "누락",
    "term_harmless": "경미",
    "term_clean": "정상",
    "term_flawed": "오답",
    "term_unverified": "채점 불가",
    "term_held": "채점 보류",
    "term_known": "이미 아는 오류",
    "term_proven": "확실",
    "term_suspected": "의심",
    # Owners
    "term_model": "모델",
    "term_key": "정답지",
    "term_grader": "채점기",
    "term_provider": "모델 서버",
    "errors_of_model": "모델 오류",
    "errors_of_key": "정답지 오류",
    "errors_of_grader": "채점기 오류",
    "errors_of_provider": "모델 서버 문제",
    "about_model": "시험을 본 봇이 틀리게 답한 경우",
    "about_key": "정답이라고 적어 둔 내용이 틀린 경우",
    "about_grader": "채점 프로그램이 잘못 채점한 경우",
    "about_provider": "모델을 돌리는 서버에서 답이 제대로 오지 않은 경우",
    # The top of a report
    "live_pass": "이 시험 결과로는 실제 손님에게 써도 됩니다.",
    "live_fail": "실제 손님에게 쓰면 안 됩니다.",
    "live_inconclusive": "아직 실제 손님에게 쓰지 마세요. 이번 시험으로는 안전한지 알 수 없습니다.",
    "heading_why": "이유",
    "heading_next": "다음에 할 일",
}
