/bin/true must63
assist() {
	/bin/true must64:assist
}
