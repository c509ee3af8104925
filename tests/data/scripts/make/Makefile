# tests/cli/script_marks.py explains the marks.
T = /bin/true
NOW := $(shell /bin/true must1)
BANG != /bin/true must2
LATER = $(shell /bin/true must3)
ADDED = $(shell /bin/true may4)
ADDED += $(shell /bin/true must5)
ifeq ($(shell $(T) \
	must6),)
endif
USED := $(LATER) $(ADDED) # may4

define TWO
$(T) $(1)
$(T) $(2)
endef
define RULE
$(1):
	$(T) $(2)
endef

all: inline a.x colons made below included
	/bin/true must7:all \
	    second \
	    third
	@$(T) must8:all 'a  b' "c" >/dev/null

# A comment.
	-+$(T) must9:all $(subst a,b,\
		aaa)
	$(NOTHING)
ifeq (a,b)
	/bin/true never
other: rule
else ifdef T
  ifndef NOTHING
	/bin/true must10:all
  endif
endif
	$(call TWO,must11:all,must12:all)
	for i in 1; do \
	    : must13:all; \
	done
	$(T) $(shell $(T) must14)
	$(T) must15:all # A comment for the shell.

inline: ; $(T) must16:inline
	$(T) must17:inline

%.x:
	$(T) must18:a.x

colons::
	$(T) must19:colons
colons::
	$(T) must20:colons

$(eval $(call RULE,made,must21:made))

below:
	$(MAKE) -C sub MARK=must23:below

include rules.mk
