"""What the coursework needs.

`sample` draws each student's own images for reports 09 and 10. The other files are for notebook
11: the class's digits with their writers, and a test of one's own page.
"""

from labkit.project.own_page import check_page
from labkit.project.writers import load_writers

__all__ = ["check_page", "load_writers"]
