/* Separates the user's own code in a native stack from that of libraries and runtimes. */
#pragma once
#include "launch/launch.h"

/** How useful a call is for explaining a launch, in rising order. */
enum interest {
	INTEREST_NONE, /* the C library */
	INTEREST_ADDRESS,
	INTEREST_LIBRARY, /* native code that comes with a compiler, a runtime or a package */
	INTEREST_NAME,
	INTEREST_LINE,
	/* Generated code, which the native frames around it only serve. */
	INTEREST_RUNTIME_SCRIPT, /* where strace stops, this may be the only sign of a script */
	INTEREST_PACKAGE_SCRIPT,
	INTEREST_SCRIPT,
};

/** `innermost` is the first frame of the call's stack. */
enum interest interest_of(const struct call *call, const struct frame *innermost);
bool interest_is_c_library(const struct frame *frame);
/** Whether the frame's file is where a distribution installs its programs and libraries. */
bool interest_is_system_object(const struct frame *frame);
