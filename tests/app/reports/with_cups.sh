#!/bin/bash
# Runs a command beside a private CUPS server, in network and mount namespaces of its own. Needs root.
# The one queue is named PDF, and what it prints lands in $PRINTED.
set -eu
if [ -z "${PRINTED:-}" ]; then
    PRINTED=pending exec unshare --net --mount bash "$0" "$@"
fi
ip link set lo up

home=$(mktemp -d)
export CUPS_SERVER=$home/socket PRINTED=$home/printed
mkdir -p "$home"/{etc,spool/tmp,cache,state,log,printed,pdf-spool}
chmod 755 "$home"
chmod 1777 "$PRINTED" "$home/spool/tmp"

grep -vE '^(Listen|Brows|WebInterface)' /etc/cups/cupsd.conf > "$home/etc/cupsd.conf"
cat >> "$home/etc/cupsd.conf" <<END
Listen $CUPS_SERVER
ServerName localhost
Browsing No
END
cat > "$home/etc/cups-files.conf" <<END
ServerRoot $home/etc
RequestRoot $home/spool
TempDir $home/spool/tmp
CacheDir $home/cache
StateDir $home/state
ErrorLog $home/log/error
AccessLog $home/log/access
PageLog $home/log/page
Printcap $home/printcap
SystemGroup root lpadmin
END
cat > "$home/cups-pdf.conf" <<END
Out $PRINTED
AnonDirName $PRINTED
Spool $home/pdf-spool
Log $home/log
Grp lpadmin
END
mount --bind "$home/cups-pdf.conf" /etc/cups/cups-pdf.conf

cupsd -f -c "$home/etc/cupsd.conf" -s "$home/etc/cups-files.conf" &
server=$!
trap 'kill $server; wait $server || true; rm -r "$home"' EXIT
for _ in $(seq 100); do
    [ -S "$CUPS_SERVER" ] && break
    sleep 0.1
done
lpadmin -p PDF -E -v cups-pdf:/ -P /usr/share/ppd/cups-pdf/CUPS-PDF_opt.ppd
"$@"
