"""Each kind of task loads, scales, splits and scores its data. None knows a paper."""

__all__: list[str] = []
