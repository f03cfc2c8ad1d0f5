"""Files and pictures to arrays.

`mnist` loads the course's own digits, and `files/` reads other data sets.
`picture_file` opens a picture, and `pictures/` finds the digits in it.
`refusals` makes a notebook show their errors as one sentence.
"""
