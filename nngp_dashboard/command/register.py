"""Gather a class's links by student, mark them, and lay the marks out as columns."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from nngp_core import progress
from nngp_dashboard.command.submissions import Submission
from nngp_dashboard.live import homework
from nngp_dashboard.live.homework import Sheet


@dataclass
class _Student:
    who: str
    sheet: Sheet
    lines: list[int] = field(default_factory=list)

    def agrees_with(self, other: Submission) -> bool:
        mine, theirs = self.sheet.answers, other.sheet.answers
        return self.who == other.who and all(
            mine.get(n, text) == text for n, text in theirs.items()
        )

    def source(self) -> str:
        numbers = [*map(str, dict.fromkeys(self.lines))]
        lines = f"line{'s' * (len(numbers) > 1)} {', '.join(numbers)}"
        return f"{lines}: {self.who}" if self.who else lines


def marked(submissions: Sequence[Submission]) -> dict[str, list[object]]:
    """Return the columns: name, the exercises of each page that has answers, total, note, source.

    A mark is 1 or 0, and None where there is no answer.
    """
    students, tasks = _gathered(submissions), homework.tasks()
    rows = []
    for done, student in enumerate(students):
        with progress.part(done / len(students), (done + 1) / len(students), "Marking"):
            rows.append(_marks(student.sheet))
    pages = {tasks[name].page for student in students for name in student.sheet.answers}
    names = [name for name, task in tasks.items() if task.page in pages]
    return {
        "name": [student.sheet.name for student in students],
        **{name: [row.get(name) for row in rows] for name in names},
        "total": [sum(row.values()) for row in rows],
        "note": [" ".join(dict.fromkeys(student.sheet.problems)) for student in students],
        "source": [student.source() for student in students],
    }


def _gathered(submissions: Sequence[Submission]) -> list[_Student]:
    """Join the links of one name, unless they disagree: anybody can type anybody's name."""
    namesakes: dict[str | int, list[_Student]] = defaultdict(list)
    for one in submissions:
        known = namesakes[one.sheet.name.casefold() or one.line]
        student = next((student for student in known if student.agrees_with(one)), None)
        if student is None:
            known.append(student := _Student(one.who, Sheet(one.sheet.name)))
        student.sheet.answers |= one.sheet.answers
        student.sheet.problems += one.sheet.problems
        student.lines.append(one.line)
    for known in namesakes.values():
        for student in known:
            if not student.sheet.name:
                student.sheet.problems.append("No name is given.")
            elif len(known) > 1:
                student.sheet.problems.append(f"{len(known)} rows have this name.")
    students = (student for known in namesakes.values() for student in known)
    return sorted(students, key=lambda student: student.lines[0])


def _marks(sheet: Sheet) -> dict[str, int]:
    marks = {}
    for name, answer in sheet.answers.items():
        try:
            marks[name] = int(homework.tasks()[name].is_right(answer))
        except Exception as error:  # One student's answer must not cost the class its table.
            sheet.problems.append(f"{name} could not be marked ({type(error).__name__}).")
    return marks
