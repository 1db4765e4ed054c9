"""Data files as people export them, read into the rows that a workbook's Data table takes."""

from xlfuncs.ingest.dataset import Dataset
from xlfuncs.ingest.files.sources import Origin
from xlfuncs.ingest.options import Options
from xlfuncs.ingest.questions import OpenQuestions, Question
from xlfuncs.ingest.reading import read, read_by
from xlfuncs.ingest.shape import Shape, shape_of

__all__ = ["Dataset", "OpenQuestions", "Options", "Origin", "Question", "Shape", "read", "read_by", "shape_of"]
