import os
import subprocess
import sys
from dataclasses import replace

from solegate_tools.simulator.doorway import Doorway
from solegate_tools.simulator.walker import Walker

STORE_AGAIN = """
import sys
from solegate.mat.stride import Stride
sys.stdout.buffer.write(Stride.from_bytes(sys.stdin.buffer.read()).to_bytes())
"""


def test_the_release_reads_a_marked_stride_whole(released):
    stride = Doorway(0).stride(Walker(1))
    marked, environment = replace(stride, simulated=True).to_bytes(), os.environ | released.environment
    done = subprocess.run([sys.executable, "-c", STORE_AGAIN], input=marked, env=environment, capture_output=True)
    assert done.stdout == stride.to_bytes() != marked, done.stderr
