#!/bin/sh
# The offline installer of the appliance. Run `sh THIS_FILE --help`.
# A tar archive follows. To list it: tail -c +@START@ THIS_FILE | tar -t
fail() { echo "Error: $1 Nothing was changed." >&2; exit 1; }

[ "$(tail -c +@START@ "$0" | sha256sum)" = "@SHA256@  -" ] ||
  fail "This bundle is damaged or incomplete. Copy it again, as a binary file."

python=${PYTHON:-$(command -v python@PYTHON@ || echo python3)}
found=$("$python" -c 'import sys; print("%d.%d" % sys.version_info[:2])' 2>/dev/null)
[ "$found" = @PYTHON@ ] ||
  fail "This bundle needs Python @PYTHON@, and found ${found:-none}. Install it, or name it in PYTHON."

exec "$python" -I -c '
import sys, tarfile
file = open(sys.argv[1], "rb")
file.seek(@START@ - 1)
archive = tarfile.open(fileobj=file, mode="r:")
installer = {"__name__": "installer"}
exec(archive.extractfile("installer.py").read(), installer)
sys.exit(installer["main"](archive, "@SHA256@", sys.argv[2:]))
' "$0" "$@"
