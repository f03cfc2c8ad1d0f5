import os
from concurrent.futures import ThreadPoolExecutor

import nbformat
import nbval.kernel
import pytest

from labkit_tools.kernels import run_notebook

pytestmark = pytest.mark.skipif(os.name != "posix", reason="Windows has only ports")


def transport_and_folder(_):
    code = """
import os
app = get_ipython().kernel.parent
folder = os.path.dirname(app.ip)
print(app.transport, folder, oct(os.stat(folder).st_mode & 0o777))
"""
    notebook = run_notebook(nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(code)]))
    return notebook.cells[0].outputs[0].text.split()


def test_kernels_started_together_each_get_sockets_in_a_private_folder():
    with ThreadPoolExecutor(3) as pool:
        transports, folders, modes = zip(*pool.map(transport_and_folder, range(3)), strict=True)
    assert set(transports) == {"ipc"}
    assert len(set(folders)) == 3
    assert set(modes) == {"0o700"}


def test_nbvals_kernels_take_no_port():
    kernel = nbval.kernel.RunningKernel(nbval.kernel.CURRENT_ENV_KERNEL_NAME)
    try:
        assert kernel.km.transport == "ipc"
    finally:
        kernel.stop()
