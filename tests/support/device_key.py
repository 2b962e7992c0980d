"""A stand-in for `rpi-fw-crypto`, with the commands, output and errors of rpifwcrypto/main.c in raspberrypi/utils."""

OTP_BYTES = 32
_PROGRAM = r"""#!/usr/bin/env bash
command=$1
shift
while (($#)); do
    case $1 in --in) in=$2 ;; --key-id) id=$2 ;; --outform) form=$2 ;; --alg) alg=$2 ;; esac
    shift
done
usage() { echo "Usage: rpi-fw-crypto <command> [args]" >&2; exit 1; }
refuse() { printf '%s: %s\nLast crypto error: %s (%s)\n' "$1" "$3" "$2" "$3" >&2; exit 255; }
hex() { od -An -v -tx1 "$@" | tr -d ' \n'; }
give() { if [[ $form == hex ]]; then hex; else cat; fi; }
[[ $id ]] || usage
[[ -e $OTP ]] || { echo "Failed to open /dev/vcio: No such file or directory" >&2; exit 255; }
[[ $id == 1 ]] || refuse Failed 3 "Key not found"
key=$(hex -N32 "$OTP")
case $command in
pubkey)
    [[ ${key//0/} ]] || refuse "Failed to get public key" 6 "Key not set (all zeros)"
    basenc --base16 -d <<<"30310201010420${key^^}A00A06082A8648CE3D030107" |
        openssl pkey -inform DER -pubout -outform DER | give ;;
hmac)
    [[ $in ]] || usage
    [[ ${key//0/} ]] || exec sleep 600 # as the Pi 5's firmware did until 2026-01-21
    openssl mac -digest SHA256 -macopt "hexkey:$key" -binary -in "$in" HMAC | give ;;
genkey)
    [[ $alg == ec ]] || usage
    [[ ! ${key//0/} ]] || refuse "Failed to generate key" 10 "Key slot is not blank"
    dd if=/dev/urandom of="$OTP" bs=32 count=1 conv=notrunc,fsync status=none
    echo "Successfully generated ECDSA key in slot $id" ;;
*) usage ;;
esac
"""


def write_rpi_fw_crypto(folder, otp):
    """Put the program in a folder. The first bytes of `otp` are the Pi's one-time memory, and zeros are a blank one."""
    (folder / "rpi-fw-crypto").write_text(_PROGRAM.replace("$OTP", str(otp)))
    (folder / "rpi-fw-crypto").chmod(0o755)
