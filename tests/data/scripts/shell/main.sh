# Runs under both bash and dash. tests/cli/script_marks.py explains the marks.
T=/bin/true
/bin/true must1
NAME=value OTHER="a b" /bin/true must2 >/dev/null 2>&1
>/dev/null 2>&1 $T must3 "$NAME" '' "it's" 'a "b"' \$x a\ b
env must4=1 /bin/true
command /bin/true must5
! /bin/false must6
/bin/true must7 && /bin/false must8 ||
	/bin/true must9
/bin/true must10 \
	second \
	third
/bin/true must11 'a string
that goes on'
/bin/true must12 ${NAME:-"a } b"} "${NAME:-$((1 << 2))}" ${#T} ${T##*/} $$ ~ /bin/tru? # ) ' "
/bin/true must13 a#b "é" '$(' ")" done fi esac }

if /bin/false must14; then
	/bin/true never
elif /bin/true must15
then /bin/true must16
else
	/bin/true never
fi
for word
do :; done
for word in do done $(/bin/echo must17); do
	/bin/true must18 "$word"
done
until /bin/true must19; do :; done
case $(/bin/echo must20) in
	(a | b) /bin/true never ;;
	*20)
		/bin/true must21
		;;
	esac2) ;;
esac
case x in x) /bin/true must22; esac

/bin/true must23 <<ONE 3<<-'TWO'
	/bin/true never ' " (
$(/bin/echo must24)
ONE
	$(/bin/true never
	TWO
/bin/true must25 <<END | /bin/true must26
text
END

/bin/echo must27 |
	/bin/cat - /dev/null must28 2>/dev/null |
	$T must29
/bin/true must30 &
wait
( /bin/true must31 )
(
	cd /
	/bin/true must32

	/bin/true must33
)
{
	/bin/true must34
	/bin/true must35
} | /bin/true must36
/bin/echo must37 | while read -r word; do
	/bin/true must38
done

value=$(/bin/echo must39)
value=`/bin/echo must40`
value="`/bin/true must41; /bin/echo must42 | /bin/true must43`"
value=$(

	/bin/true must44
	# A comment with a ) and a '.

	/bin/echo must45 |
		/bin/true must46
	/bin/echo must47
)
/bin/true must48 "$(/bin/echo must49 "$(/bin/true must50)")"
value=$(case x in (x) /bin/true must51 ;; esac)

plain() {
	/bin/true must52:plain
	value=$(/bin/echo must53:plain)
	/bin/echo must54:plain | $T must55:plain
	eval "$1" # must56:plain
}
plain "/bin/true $(printf 'must%s' 56)"
short () { /bin/true must57:short; }
short | short
apart() (
	/bin/true may58:apart
)
apart
outer()
{
	nested() { /bin/true may59:nested; }
	nested
	/bin/true may60:outer
}
outer
ask() {
	/bin/true must61:ask
	/bin/echo must62:ask
}
value=$(ask)

. ./lib.sh
assist
value=$(assist)

eval '/bin/true must65'
code=$(printf '\n\n/bin/true must%s\n/bin/true must%s' 66 67)
eval "$code" # must66 must67
code=$(printf '/bin/true must%s' 68)
(eval "$code") 2>&1 # must68
{ eval "$T must69"; } >/dev/null
value=$(eval "$T must70")
eval "made() {

/bin/true may71:made
}"
made
tidy() {
	/bin/true must72:tidy
}
trap tidy USR1
kill -USR1 $$
trap '/bin/true may73' EXIT
(exec /bin/true must74)
(
	if :; then exec /bin/true must75; fi
	/bin/true never
)
/bin/true must76
code="$T $(printf 'must%s' 77)"
prefix=: # As in libtool.
must77=1 eval "$prefix
	$code"
eval '
/bin/true may78
'
