# What only bash has. tests/cli/script_marks.py explains the marks.
shopt -s extglob
list=(one # A comment with a '.
	"two )" $(/bin/echo must1)
)
/bin/true must2 "${list[@]}" {a,b} $'a\tb\x1b\'' $"c" @(x|y)
list[1]=x list+=(y)
/bin/true must3 &>/dev/null <<<"text" {descriptor}>/dev/null
/bin/true must4 |& /bin/true must5
time /bin/true must6
if [[ $(/bin/echo must7) =~ ^(a|b)$ || a < b ]]; then
	/bin/true must8
fi
((count = $(/bin/true must9; echo 1) << 2))
for ((i = 0; i < 2; i++)); do
	/bin/true must10
done
case x in
x) /bin/true must11 ;&
y) /bin/true must12 ;;&
*) /bin/true must13 ;;
esac
/bin/true must14 <(/bin/echo must15) >(/bin/true must16)
while read -r word; do
	/bin/true must17
done < <(/bin/echo must18)
while read -r word; do
	:
done < <(/bin/echo must19 | /bin/cat - must20 2>/dev/null)

function keyword {
	local value=$(/bin/echo must21:keyword)
	while read -r word; do :; done <<<"$(/bin/echo must22:keyword)"
}
keyword
function with::both-forms() {
	/bin/true must23:with::both-forms
}
with::both-forms
main() {
	/bin/true must24:main
}
main
env() {
	command env true must25:env
}
value=$(env)
unset -f env
first() {
	second
}
second() {
	/bin/true must26:second
}
value=$(first)
export -f first
/bin/true must27
trap : DEBUG
/bin/true must28
trap - DEBUG
trap '/bin/true may29' ERR
/bin/false must30
trap - ERR
source <(echo /bin/true may31)
coproc /bin/true may32
wait
shopt -s expand_aliases
alias other='/bin/true may33'
other # may33
/bin/true must34
hidden='eval /bin/true'
$hidden must35
