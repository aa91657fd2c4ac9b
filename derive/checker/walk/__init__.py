"""Takes a document sentence by sentence, with a memory of what it has said, and judges every link."""

from derive.checker.walk.document import check_document

__all__ = ["check_document"]
