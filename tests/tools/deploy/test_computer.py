import pytest

from lingodroids.tools.deploy.computer import Computer

FIT = Computer(
    user="ada",
    system="Linux",
    machine="x86_64",
    bits="64",
    glibc="glibc 2.28",
    free_kib="1500000",
    groups="ada dialout video audio",
    device_groups="dialout uucp video audio",
    systemd="Version=252",
    addresses="",
    python="/usr/bin/python3",
    python_version="3.14",
    pyaudio="/usr/lib/python3/dist-packages/pyaudio",
    libraries="",
)


@pytest.mark.parametrize(
    "change",
    [
        {},
        {"machine": "aarch64", "python_version": "3.15", "glibc": "glibc 2.41"},
        {"user": "root", "groups": "root"},
        {"device_groups": "uucp video audio", "groups": "uucp video audio"},
    ],
)
def test_a_fit_computer_has_no_faults(change):
    assert list(FIT._replace(**change).faults()) == []


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"system": "Darwin", "glibc": ""}, "runs Darwin"),
        ({"machine": "i686", "bits": "32"}, "32-bit"),
        ({"machine": "aarch64", "bits": "32"}, "32-bit"),
        ({"machine": "riscv64"}, "riscv64"),
        ({"glibc": "glibc 2.27"}, "glibc 2.27, and needs glibc 2.28"),
        ({"glibc": ""}, "no glibc"),
        ({"python_version": "3.13", "pyaudio": ""}, "Python is 3.13"),
        ({"python": "", "python_version": "", "pyaudio": ""}, "No Python"),
        ({"pyaudio": ""}, "apt install python3-pyaudio"),
        ({"free_kib": "1400000"}, "1.4 GB free"),
        ({"groups": "ada audio"}, "usermod -aG dialout,video ada"),
        ({"device_groups": "uucp"}, "usermod -aG uucp ada"),
        ({"systemd": ""}, "no systemd"),
    ],
)
def test_each_fault_is_named_once(change, words):
    [fault] = FIT._replace(**change).faults()
    assert words in fault
