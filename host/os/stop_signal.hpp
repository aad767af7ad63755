#pragma once

namespace assay::os {

// From now on SIGTERM and SIGINT do not end the process. Returns a descriptor that becomes
// readable, and stays so, once one has come. A process that still runs ten seconds later is ended.
int catch_stop_signals();

// As if such a signal had come. Any thread may call it.
void request_stop();

// From now on SIGHUP does not end the process, and lets one `await_hangup` return.
void catch_hangups();
void await_hangup();
// As if one had come. Any thread may call it.
void feign_hangup();

// Waits until `descriptor` has something to read or has ended. False if `stop` is readable first.
bool wait_for_input(int descriptor, int stop);

} // namespace assay::os
