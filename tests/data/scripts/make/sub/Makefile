.ONESHELL:

inner:
	: must26:inner
	: more;
