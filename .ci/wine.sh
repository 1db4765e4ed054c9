# Functions that give a user a Windows Python under Wine, in the folder $scratch. The scripts beside this read them in.

export WINEPREFIX="$scratch/prefix" WINEARCH=win64 WINEDEBUG=-all LC_ALL=C.UTF-8
# No .NET, browser or menu entries, and Microsoft's C runtime in place of Wine's, which lacks functions that NumPy needs.
export WINEDLLOVERRIDES="mscoree=;mshtml=;winemenubuilder.exe=d;ucrtbase=n,b"
# Wine names its user after this. The last letter is outside the Western code page.
export USER="Zoë 李"
unset DISPLAY WAYLAND_DISPLAY
unset PYTHONDONTWRITEBYTECODE  # Each of the many processes would compile SciPy and pandas again.

profile="$WINEPREFIX/drive_c/users/$USER"
python_folder="$profile/Python"

install_wine() {
  if [ ! -x /usr/lib/wine/wine64 ] || ! command -v wineserver >/dev/null || ! command -v ld >/dev/null; then
    apt-get update -qq
    apt-get install -y -qq --no-install-recommends wine wine64 binutils >/dev/null
  fi
}

# Debian's own `wine` asks for the 32-bit package at every call. Under Wine 8 Python cannot write to a file that it
# inherits, so the output is a pipe. The time limit covers its reader, which a stray process could keep waiting.
wine() {
  timeout "${seconds:-120}" bash -o pipefail -c 'true | /usr/lib/wine/wine64 "$@" 2>&1 | cat' wine "$@"
}

# For a command that starts Windows' services, which outlive it and would hold a pipe open.
boot() {
  timeout 300 /usr/lib/wine/wine64 "$@" </dev/null >"$scratch/boot.log" 2>&1 || { cat "$scratch/boot.log"; return 1; }
}

# The first command makes the prefix, and leaves its services half started. So shut down, as after any set-up.
make_windows() {
  mkdir -p "$WINEPREFIX"
  boot winecfg -v win10
  stop_windows
}

start_windows() {
  wineserver --persistent </dev/null >/dev/null 2>&1
  boot net start rpcss  # COM's service, which otherwise races the first call
}

stop_windows() {
  wineserver --kill || true
  wineserver --wait || true
}

download_python() {
  micromamba create --quiet --yes --no-rc --always-copy --no-pyc --root-prefix "$scratch/mamba" --prefix "$scratch/python" \
    --platform win-64 --channel conda-forge python=3.12 >/dev/null
}

install_python() {
  local system="$WINEPREFIX/drive_c/windows/system32"
  mv "$scratch/python" "$python_folder"
  rm -rf "$python_folder/lib"  # laid out for Linux, and to Windows the same name as Lib
  rm -f "$python_folder/DLLs/_wmi.pyd"  # Wine 8 cannot load it, and Python does without
  cp --remove-destination "$python_folder/ucrtbase.dll" "$system"
  # Wheels built with Rust take their random numbers from a DLL that Wine 8 lacks.
  printf 'LIBRARY bcryptprimitives.dll\nEXPORTS\nProcessPrng = advapi32.SystemFunction036\n' >"$scratch/random.def"
  ld -m i386pep --shared -e 0 -o "$system/bcryptprimitives.dll" "$scratch/random.def"
}

# pip judges a requirement's marker by the system that it runs on. So ours are judged here, and what our
# dependencies need on Windows alone is named.
download_wheels() {
  python - >"$scratch/requirements.txt" <<'PYTHON'
import tomllib
from packaging.requirements import Requirement

with open("pyproject.toml", "rb") as file:
    requirements = map(Requirement, tomllib.load(file)["project"]["dependencies"])
windows = {"sys_platform": "win32", "platform_system": "Windows", "platform_machine": "AMD64", "python_version": "3.12"}
for each in requirements:
    if not each.marker or each.marker.evaluate(windows):
        each.marker = None
        print(each)
PYTHON
  python -m pip wheel --quiet --disable-pip-version-check --no-deps --wheel-dir "$scratch/wheels" .
  python -m pip download --quiet --disable-pip-version-check --dest "$scratch/wheels" --only-binary :all: \
    --platform win_amd64 --python-version 3.12 --requirement "$scratch/requirements.txt" pywin32 colorama tzdata "$@"
}
