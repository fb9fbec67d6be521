"""How a command's `--help` is laid out: its everyday flags first, and then those for experts."""

from argparse import Action, ArgumentParser, HelpFormatter
from collections.abc import Iterable
from typing import Any

EXPERT_FLAGS = {
    # Where things are kept, and how the work is spread.
    *("--runs", "--data-dir", "--mirror", "--devices", "--strategy", "--device", "--batch-size"),
    # How data is read, split and shared.
    *("--encoding", "--lexicon", "--group-by", "--test-share", "--validation-share"),
    *("--share-texts", "--keep-trained"),
    # How a model answers, and is scored.
    *("--beams", "--with", "--metric", "--pretrain-once"),
    # What make and W&B's agent pass.
    *("--pause-after", "--not-last", "--trial"),
}


class CommandParser(ArgumentParser):
    """A subcommand's parser, whose help lists the `EXPERT_FLAGS` under a separate heading."""

    def __init__(self, name: str, description: str | None) -> None:
        super().__init__(
            f"comix {name}",
            description=description,
            formatter_class=_ShortUsage,
            allow_abbrev=False,
            conflict_handler="resolve",
        )
        self._for_experts = self.add_argument_group("for experts")

    def add_argument(self, *names: str, **settings: Any) -> Action:
        if names[0] in EXPERT_FLAGS:
            return self._for_experts.add_argument(*names, **settings)
        return super().add_argument(*names, **settings)


class _ShortUsage(HelpFormatter):
    """Leaves the optional flags out of the usage line, which also heads every error."""

    def add_usage(
        self,
        usage: str | None,
        actions: Iterable[Action],
        groups: Iterable[Any],
        prefix: str | None = None,
    ) -> None:
        shown = [
            action
            for action in actions
            if action.required or not action.option_strings or action.dest == "help"
        ]
        super().add_usage(usage, actions=shown, groups=[], prefix=prefix)
