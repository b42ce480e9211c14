import subprocess
import sys

# In a process of its own, where no other test has called a kernel.
KERNELS = """
import gc
from numba.core.dispatcher import Dispatcher
import lingodroids.tools.field.robot
from lingodroids.tools.deploy.warm_up import warm_up

warm_up()
for each in gc.get_objects():
    if isinstance(each, Dispatcher) and each.stats.cache_path:
        print(each.py_func.__module__, each.__name__, len(each.signatures))
"""


def test_warming_up_reaches_every_module_of_a_robot_that_has_kernels():
    printed = subprocess.check_output([sys.executable, "-c", KERNELS], text=True)
    kernels = [line.split() for line in printed.splitlines() if ".sim." not in line]
    assert len(kernels) > 15
    # On a warm cache, a kernel that only other kernels call is loaded as a part of them.
    warmed = {module for module, _, signatures in kernels if int(signatures)}
    assert warmed == {module for module, _, _ in kernels}
