from harness.grading.grader import read_reply
from harness.records import Reply
from harness.tasks.base import Reading


class Forgetful:
    def read(self, reply, cut):
        return Reading(None)


def test_a_reading_with_no_answer_always_has_a_gap():
    assert [gap.kind for gap in read_reply(Forgetful(), Reply("lots")).gaps] == ["unreadable"]
