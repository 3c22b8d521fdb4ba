#include "runtime/recording.h"

#include <stdlib.h>
#include <string.h>

#include "base/error.h"

bool gp_refuse_while_recording(const gp_context *context, const char *what) {
  return !gp_active_recording(context) || gp_fail("%s while recording", what);
}

bool gp_refuse_reading(const gp_context *context) {
  return !gp_active_recording(context) ||
         gp_fail("a result cannot be read while recording; keep it in a vector with 'out'");
}

// Gives the list with room for one more, or NULL. A list is full at each power of two.
static void *grown(void *list, size_t count, size_t size) {
  return count & (count - 1) ? list : realloc(list, (count ? 2 * count : 1) * size);
}

static bool settle_device(gp_recording *recording, gp_device *device) {
  if (!recording->device) recording->device = device;
  return recording->device == device ||
         gp_fail("devices are mixed: the recording runs on %s, but this call on %s",
                 recording->device->name, device->name);
}

static bool check_room(const gp_recording *recording, const gp_context *context, size_t count,
                       size_t bytes) {
  if (recording->command_count + count > GP_MAX_COMMANDS)
    return gp_fail("a recording has at most %d steps", GP_MAX_COMMANDS);
  return gp_check_memory_limit(context, bytes);
}

bool gp_record_command(gp_recording *recording, gp_device *device, gp_command command) {
  size_t bytes = gp_detached_size(&command);
  if (!check_room(recording, device->context, 1, bytes) || !settle_device(recording, device) ||
      (command.kind == GP_RUN && !device->backend->prepare(device, command.job)))
    return false;
  gp_command *commands = grown(recording->commands, recording->command_count, sizeof command);
  if (!commands) return gp_fail_host_memory();
  recording->commands = commands;
  if (!gp_detach_command(&command)) return false;
  commands[recording->command_count++] = command;
  recording->launches += gp_is_launch(&command);
  recording->command_bytes += bytes;
  device->context->bytes_recorded += bytes;
  return true;
}

static gp_hold *find_hold(const gp_recording *recording, const gp_block *block) {
  gp_hold *hold =
      block->last_hold < recording->hold_count ? &recording->holds[block->last_hold] : NULL;
  return hold && hold->block == block ? hold : NULL;
}

static bool add_hold(gp_recording *recording, gp_hold added) {
  gp_hold *found = find_hold(recording, added.block);
  if (found) {
    found->uses |= added.uses;
    return true;
  }
  gp_hold *holds = grown(recording->holds, recording->hold_count, sizeof added);
  if (!holds) return gp_fail_host_memory();
  recording->holds = holds;
  added.block->last_hold = recording->hold_count;
  added.block->holds++;
  holds[recording->hold_count++] = added;
  return true;
}

static bool is_touched(unsigned uses) { return uses & (GP_HOLD_READ | GP_HOLD_WRITTEN); }

bool gp_record_vector(gp_recording *recording, gp_vector *vector, unsigned uses) {
  return (!is_touched(uses) || settle_device(recording, gp_device_of(vector))) &&
         gp_share(vector) &&
         add_hold(recording, (gp_hold){vector->block, vector->block->resizes, uses});
}

static void take_spare(gp_recorder *recorder, int k) {
  size_t later = (size_t)(--recorder->spare_count - k);
  memmove(&recorder->spare[k], &recorder->spare[k + 1], later * sizeof(gp_block *));
}

// An uninitialized vector that is only dropped may carry its elements from one replay to the next.
bool gp_keep_as_spare(const gp_vector *vector, gp_block_state state) {
  if (state == GP_RESIZED || (state == GP_INTACT && vector->uninitialized)) return false;
  gp_recorder *recorder = gp_device_of(vector)->context->watchers.recorder;
  const gp_hold *hold = recorder ? find_hold(recorder->recording, vector->block) : NULL;
  if (!hold || !(hold->uses & GP_HOLD_MADE)) return false;
  if (vector->block->loans > 0 || !vector->data) return true;
  if (recorder->spare_count == GP_SPARES) take_spare(recorder, 0);
  recorder->spare[recorder->spare_count++] = vector->block;
  return true;
}

bool gp_reuse_spare(gp_recorder *recorder, gp_vector *vector, const gp_device *device, gp_type type,
                    int64_t length) {
  for (int k = recorder->spare_count - 1; k >= 0 && length <= GP_MAX_LENGTH; k--) {
    gp_block *block = recorder->spare[k];
    if (block->bytes != gp_bytes_of(type, length) || block->stream->device != device) continue;
    take_spare(recorder, k);
    *vector = (gp_vector){.stream = block->stream,
                          .type = type,
                          .data = block->data,
                          .length = length,
                          .capacity = length,
                          .block = block};
    block->vector = vector;
    block->stream = NULL;
    return true;
  }
  return false;
}

static bool is_needed(const gp_hold *hold) { return hold->uses != GP_HOLD_MADE; }

static bool check_holds(const gp_recording *recording) {
  for (size_t k = 0; k < recording->hold_count; k++) {
    const gp_hold *hold = &recording->holds[k];
    const gp_block *block = hold->block;
    if (!is_needed(hold)) continue;
    if (block->state == GP_FREED) return gp_fail("a vector of the recording was freed");
    if (block->state == GP_RESIZED || block->resizes != hold->resizes)
      return gp_fail("a vector of the recording was resized");
  }
  return true;
}

bool gp_complete_recording(gp_recording *recording) {
  const gp_device *device = recording->device;
  if (!check_holds(recording)) return false;
  if (recording->command_count == 0 || device->backend->is_host) return true;
  return gp_switch_stream(&recording->stream, device->main_stream) &&
         device->backend->build_graph(recording->stream, recording->commands,
                                      recording->command_count, &recording->graph);
}

static bool record_within(gp_recording *outer, const gp_recording *inner, gp_device *device) {
  if ((inner->device && !settle_device(outer, device)) ||
      !check_room(outer, device->context, inner->command_count, inner->command_bytes))
    return false;
  for (size_t k = 0; k < inner->hold_count; k++) {
    gp_hold hold = inner->holds[k];
    hold.uses &= ~(unsigned)GP_HOLD_MADE;
    if (is_needed(&inner->holds[k]) && !add_hold(outer, hold)) return false;
  }
  for (size_t k = 0; k < inner->command_count; k++) {
    if (!gp_record_command(outer, device, inner->commands[k])) return gp_fail_without_retry();
  }
  return true;
}

static bool precompile(const gp_recording *recording, gp_context *context) {
  gp_observer *observe = context->watchers.precompile_job;
  for (size_t k = 0; observe && k < recording->command_count; k++) {
    if (recording->commands[k].kind == GP_RUN && !observe(context, recording->commands[k].job))
      return false;
  }
  return true;
}

static bool claim_holds(const gp_recording *recording, gp_stream *stream) {
  for (size_t k = 0; k < recording->hold_count; k++) {
    const gp_hold *hold = &recording->holds[k];
    if (hold->uses & GP_HOLD_WRITTEN && hold->block->vector) gp_note_write(hold->block->vector);
    if (is_touched(hold->uses) && !(gp_await_arrivals(hold->block) &&
                                    gp_switch_stream(gp_stream_of_block(hold->block), stream)))
      return false;
  }
  return true;
}

bool gp_replay(gp_recording *recording, gp_stream *stream) {
  gp_device *device = stream->device;
  gp_recording *outer = gp_active_recording(device->context);
  if (!check_holds(recording) || !precompile(recording, device->context)) return false;
  if (outer) return record_within(outer, recording, device);
  if (!claim_holds(recording, stream)) return false;
  if (recording->graph) {
    device->context->stats.launches += recording->launches;
    return gp_switch_stream(&recording->stream, stream) &&
           device->backend->run_graph(stream, recording->graph);
  }
  for (size_t k = 0; k < recording->command_count; k++) {
    if (!gp_perform(stream, &recording->commands[k])) return gp_fail_without_retry();
  }
  return true;
}

void gp_free_recording(gp_recording *recording) {
  gp_device *device = recording->device;
  if (recording->graph) device->backend->drop_graph(recording->stream, recording->graph);
  if (recording->stream) gp_release_stream(recording->stream);
  for (size_t k = 0; k < recording->command_count; k++) gp_drop_command(&recording->commands[k]);
  if (device) device->context->bytes_recorded -= recording->command_bytes;
  for (size_t k = 0; k < recording->hold_count; k++) {
    recording->holds[k].block->holds--;
    gp_review_block(recording->holds[k].block);
  }
  free(recording->commands);
  free(recording->holds);
  *recording = (gp_recording){0};
}
