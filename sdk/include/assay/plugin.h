/* The core of Assay's plugin ABI: the manifest, the entry point and the host's services.
 *
 * Rules for every header in this folder:
 * - A struct that starts with `size` only grows at its end. Read only what `size` covers.
 * - Text is UTF-8 with a length and no terminator.
 * - A pointer passed to a function is borrowed until that function returns, unless noted.
 * - No exception or longjmp crosses the boundary.
 * - Plugins run in a sandbox: they read the input and cannot write, connect or start a process. */
#ifndef ASSAY_PLUGIN_H
#define ASSAY_PLUGIN_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define ASSAY_ABI_VERSION 1

#define ASSAY_QUOTE_(value) #value
#define ASSAY_QUOTE(value) ASSAY_QUOTE_(value)
#define ASSAY_MANIFEST_SECTION ".assay.manifest"

/* Declares what the library offers, as TOML (keys: docs/sdk.md). The host reads it from the file
 * without running any code, and loads the library only when an input needs it. */
#define ASSAY_MANIFEST(toml) ASSAY_MANIFEST_FOR_ABI(ASSAY_ABI_VERSION, toml)
#define ASSAY_MANIFEST_FOR_ABI(abi, toml)                                                          \
  __attribute__((used, retain,                                                                     \
                 section(ASSAY_MANIFEST_SECTION))) static const char assay_manifest[] =            \
      "abi = " ASSAY_QUOTE(abi) "\n" toml

/* The one exported symbol. Returns the function table with this interface id for the format,
 * repair or filter called `name`, or NULL. The table lives as long as the library. */
__attribute__((visibility("default"))) const void* assay_plugin_entry(const char* interface_id,
                                                                      const char* name);

typedef struct assay_text {
  const char* data;
  uint64_t size;
} assay_text;

typedef int32_t assay_status;
/* The plugin did its job. Damage in the input is a finding, not a failure. */
#define ASSAY_OK 0
/* The host asked the plugin to stop, and it did. */
#define ASSAY_STOPPED 1
/* The plugin could not do its job; `fail` has the reason. */
#define ASSAY_FAILED 2

/* The input breaks its format's rules: the verdict is `invalid`. */
#define ASSAY_SEVERITY_ERROR 1
/* Worth knowing; the verdict stands. */
#define ASSAY_SEVERITY_WARNING 2
/* Part of the input could not be judged (a limit, encryption): the verdict is never `valid`. */
#define ASSAY_SEVERITY_UNCHECKED 3

#define ASSAY_NO_OFFSET UINT64_MAX

/* Neither `message` nor `help` may quote the input: the host decides what is shown. */
typedef struct assay_finding {
  uint32_t size;
  uint32_t severity;
  assay_text code;    /* stable, such as "csv.field-count" */
  assay_text message; /* what was found, against what was expected */
  assay_text help;    /* what to do next */
  uint64_t offset;    /* into `bytes`; the host derives line and column. Or ASSAY_NO_OFFSET */
  uint64_t line;      /* from 1, where there is no offset; else 0 */
  uint64_t column;
  assay_text member; /* the archive member or sheet, which line and column then refer to */
  uint64_t page;     /* a database page, from 1; else 0 */
  uint64_t count;    /* how many like it this one stands for; 0 means 1 */
} assay_finding;

/* This many bytes past the end of an input can be read, for vector loads. Their value is unset. */
#define ASSAY_INPUT_PADDING 128

/* One job on one input, with the host's services. Any thread may call them until the job ends. */
typedef struct assay_call assay_call;
struct assay_call {
  uint32_t size;
  uint32_t lanes; /* how many tasks `parallel` runs at once */
  void* host;

  /* The whole input. A large file is mapped: it costs no memory if `progress` is called. */
  assay_text bytes;
  /* Its absolute path, for libraries that open files themselves. Empty if it is not a file. */
  assay_text path;

  void (*report)(const assay_call* call, const assay_finding* finding);

  /* Adds a field, such as a row count, to the result. `json` is its value as JSON text. */
  void (*fact)(const assay_call* call, assay_text name, assay_text json);

  /* Records why the plugin is about to return ASSAY_FAILED. */
  void (*fail)(const assay_call* call, assay_text reason);

  /* A setting from the manifest, as the policy left it, or a reading option ("read.delimiter").
   * Strings come bare, other values as JSON. `data` is NULL if unset. Valid until the job ends. */
  assay_text (*setting)(const assay_call* call, assay_text name);

  /* Says that bytes [begin, end) are done with, so that their pages can go; they stay readable.
   * An empty range is a heartbeat. Call it every few megabytes: a silent plugin counts as hung.
   * Returns ASSAY_STOPPED once the job is cancelled. */
  assay_status (*progress)(const assay_call* call, uint64_t begin, uint64_t end);

  /* Runs task(state, index, lane) for each index below `count`, starting them in order, and waits.
   * Tasks that run at the same time have different lanes. The first status other than ASSAY_OK
   * keeps further tasks from starting and is returned. */
  assay_status (*parallel)(const assay_call* call, uint64_t count,
                           assay_status (*task)(void* state, uint64_t index, uint32_t lane),
                           void* state);

  /* The bytes of a file named relative to the input, valid until the job ends. `data` is NULL if
   * it is missing or the policy withholds it. */
  assay_text (*related)(const assay_call* call, assay_text relative_path);

  /* A further table of services by id, or NULL if this host or job has none. */
  const void* (*service)(const assay_call* call, const char* service_id);
};

#ifdef __cplusplus
}
#endif

#endif
