import pytest

import derive
from tests.labelled import outcome

TABLE = "| | Case | Control |\n|-|-|-|\n| Exposed | 45 | 25 |\n| Unexposed | 55 | 105 |\n\n"
