/bin/true must37
assist() {
	/bin/true must38:assist
}
