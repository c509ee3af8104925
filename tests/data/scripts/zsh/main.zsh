# tests/cli/script_marks.py explains the marks.
T=/bin/true
/bin/true must1
NAME=value $T must2 "it's" ${(U)T} ${${T:t}:l} *(.N) >/dev/null
/bin/true must3 && /bin/false must4 ||
	/bin/true must5
/bin/true must6 \
	second
/bin/echo must7 |
	/bin/true must8
/bin/true must9 &
wait
(
	/bin/true must10

	/bin/true must11
)
{
	/bin/true must12
	/bin/true must13
} | /bin/true must14
plain() {
	/bin/true must15:plain
	value=$(/bin/echo must16:plain)
}
plain
function keyword {
	nested() {
		/bin/true must17:nested
	}
	nested
}
keyword
value=$(

	/bin/true must18
	# A comment with a ) and a '.
	/bin/echo must19
)
list=(
	first
	$(/bin/true must20
	/bin/echo must21)
)
lines=(${(f)"$(/bin/echo must22)"})
/bin/true must23 <(/bin/true must24) =(/bin/true must25)
for word in $(/bin/echo must26); do
	/bin/true must27
done
if [[ -n $T ]] {
	/bin/true must28
} else {
	/bin/true never
}
foreach word (a)
	/bin/true must29
end
{ /bin/true must30 } always { /bin/true must31 }
alias shortcut='/bin/true extra'
shortcut must32
eval "$(/bin/echo /bin/true must33)"
code=$(printf '\n\n/bin/true must%s' 34)
eval $code # must34
eval "made() {

/bin/true may35:made
}"
made
fpath=($PWD/functions)
autoload -U loaded
loaded
. ./lib.zsh
assist
/bin/true must39 <<END
$(/bin/echo must40)
END
trap '/bin/true may41' EXIT
:
