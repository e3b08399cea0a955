"""The common protocol, and the parts that several papers' protocols share. None knows a paper."""

__all__: list[str] = []
