/*
 * Resolves addresses through long-lived addr2line processes.
 *
 * One thread drives a pool. The processes work while the caller does, but callbacks run only inside
 * pool_submit(), pool_poll(), pool_join(), pool_resolve() and pool_destroy(), and must not call the pool.
 * Every request gets exactly one callback, in no particular order. What cannot be resolved, for whatever
 * reason, is answered with no locations. After Ctrl-C (see interrupt.h) that is everything still open.
 * The pool waits only for its own children, and needs no signal handler.
 */
#pragma once
#include "base/vector.h"
#include "event/stack.h"

/** All zeroes is the default. */
struct pool_options {
	const char *program; /* GNU's, LLVM's or a cross addr2line, looked up in PATH; by default "addr2line" */
	size_t jobs;         /* processes at work at once; by default the cores, at most 4 */
	int64_t timeout_ns;  /* the longest wait for one answer; by default 30 s */
	size_t memory_cap;   /* bytes that one process may grow to; by default its share of half the memory */
};

/** The locations are the pool's, and last as long as it does. */
typedef void pool_callback(void *context, struct source_locations answer);

struct pool;

/** Starts no process yet. */
struct pool *pool_create(struct pool_options options);
/** Answers what is still open as unknown, and ends and reaps every process. NULL is allowed. */
void pool_destroy(struct pool *pool);

/**
 * `address` is the one that the ELF file `object` itself uses, and lies inside the instruction of interest.
 * For a JIT's relocatable object that is the run-time address. Waits only while too many requests are open.
 */
void pool_submit(struct pool *pool, const char *object, uint64_t address, pool_callback *callback,
                 void *context);
/** Sends what is queued and delivers what has arrived, without waiting. */
void pool_poll(struct pool *pool);
/** Returns once every request has been answered. */
void pool_join(struct pool *pool);
/** Waits for this one answer. */
struct source_locations pool_resolve(struct pool *pool, const char *object, uint64_t address);

/** Adds a warning for each problem since the last call, such as a missing tool. */
void pool_take_warnings(struct pool *pool, struct strings *warnings);

struct pool_statistics {
	size_t started, max_at_once, crashed, timed_out, recycled; /* processes */
	size_t asked;                                              /* distinct addresses */
};

struct pool_statistics pool_statistics(const struct pool *pool);
