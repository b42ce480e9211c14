# Describe a robot's computer, in lines of `fact=value`. In sh, since its Python may be unfit.
# Arguments: the deployment's folder in the home folder, and the Python to use, if the user chose.
root=$HOME/$1
python=${2:-$(readlink "$root/current/program/robot-python" || echo python3)}
ask() { "$python" -E -c "$1" 2>/dev/null </dev/null; }

echo  # ends any line that the login shell left open
echo "user=$(id -un)"
echo "system=$(uname -s)"
echo "machine=$(uname -m)"
echo "bits=$(getconf LONG_BIT)"
echo "glibc=$(getconf GNU_LIBC_VERSION 2>/dev/null)"
echo "free_kib=$(df -Pk "$HOME" | awk 'NR == 2 { print $4 }')"
echo "groups=$(id -Gn)"
echo "device_groups=$(getent group dialout uucp video audio | cut -d: -f1 | xargs)"
echo "systemd=$(systemctl --user show --property=Version 2>/dev/null </dev/null)"
echo "addresses=$(echo "$SSH_CONNECTION" | cut -d' ' -f3) $(hostname -I 2>/dev/null) $(uname -n)"
echo "python=$(ask 'import sys; print(sys.executable)')"
echo "python_version=$(ask 'import sys; print("%d.%d" % sys.version_info[:2])')"
echo "pyaudio=$(ask 'import pyaudio; print(pyaudio.__path__[0])')"
echo "libraries=$(ls "$root/libraries" 2>/dev/null | xargs)"
