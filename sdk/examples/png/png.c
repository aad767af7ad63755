/* A validator in plain C: the signature, the order of the chunks and every CRC of a PNG image. */
#include <assay/validator.h>

#include <stdbool.h>
#include <stdio.h>
#include <string.h>

ASSAY_MANIFEST(
    "name = 'png'\n"
    "description = 'Checks the structure of PNG images'\n"
    "codes = ['png.signature', 'png.truncated', 'png.crc', 'png.order', 'png.trailing']\n"
    "[formats.png]\n"
    "extensions = ['.png']\n"
    "signatures = ['89504e470d0a1a0a']\n"
    "offers = ['validator']\n"
    "proves = 'The chunks are whole, in order and match their CRCs; "
    "pixels are not decoded.'\n"
    "advice = 'Restore the image from a backup, or export it again.'\n");

enum {
  SIGNATURE_SIZE = 8,
  FRAME_SIZE = 12, /* around a chunk's data: length, type and CRC */
  HEADER_SIZE = 13,
  INDEXED_COLOUR = 3,
  STEP = 1 << 20 /* bytes between two reports of progress */
};

typedef struct image {
  const assay_call* call;
  const uint8_t* bytes;
  uint32_t crc_table[256];
  uint64_t chunks;
  bool needs_palette, has_palette, has_data, data_ended, ended;
} image;

static assay_text text(const char* letters) { return (assay_text){letters, strlen(letters)}; }

static uint32_t big_endian(const uint8_t* at) {
  return (uint32_t)at[0] << 24 | (uint32_t)at[1] << 16 | (uint32_t)at[2] << 8 | at[3];
}

static void report(const image* png, uint32_t severity, uint64_t offset, const char* code,
                   const char* message) {
  const assay_finding finding = {.size = sizeof finding,
                                 .severity = severity,
                                 .code = text(code),
                                 .message = text(message),
                                 .help = text("restore the image, or export it again"),
                                 .offset = offset};
  png->call->report(png->call, &finding);
}

static void add_fact(const image* png, const char* name, uint32_t value) {
  char digits[16];
  snprintf(digits, sizeof digits, "%lu", (unsigned long)value);
  png->call->fact(png->call, text(name), text(digits));
}

static void fill_crc_table(uint32_t* table) {
  for (uint32_t byte = 0; byte < 256; ++byte) {
    uint32_t crc = byte;
    for (int bit = 0; bit < 8; ++bit) {
      crc = crc >> 1 ^ (crc & 1 ? 0xEDB88320U : 0);
    }
    table[byte] = crc;
  }
}

/* The CRC of bytes [begin, end) follows them. */
static assay_status check_crc(const image* png, uint64_t begin, uint64_t end) {
  uint32_t crc = UINT32_MAX;
  for (uint64_t done = begin; done < end;) {
    const uint64_t from = done;
    for (; done < end && done - from < STEP; ++done) {
      crc = png->crc_table[(crc ^ png->bytes[done]) & 0xFF] ^ crc >> 8;
    }
    if (png->call->progress(png->call, from, done) != ASSAY_OK) {
      return ASSAY_STOPPED;
    }
  }
  if (~crc != big_endian(png->bytes + end)) {
    report(png, ASSAY_SEVERITY_ERROR, end, "png.crc", "a chunk does not match its CRC");
  }
  return ASSAY_OK;
}

/* Takes note of the next chunk, and returns what is wrong with its place, or NULL. */
static const char* misplacement(image* png, const uint8_t* type, uint32_t length) {
  const bool is_header = memcmp(type, "IHDR", 4) == 0;
  if (is_header != (png->chunks++ == 0) || (is_header && length != HEADER_SIZE)) {
    return "a 13-byte IHDR chunk must come first, and only once";
  }
  if (memcmp(type, "IDAT", 4) == 0) {
    png->has_data = true;
    if (png->needs_palette && !png->has_palette) {
      return "an indexed image must have a PLTE chunk before its data";
    }
    return png->data_ended ? "the IDAT chunks must follow each other" : NULL;
  }
  png->data_ended = png->has_data;
  if (is_header) {
    add_fact(png, "width", big_endian(type + 4));
    add_fact(png, "height", big_endian(type + 8));
    png->needs_palette = type[4 + 9] == INDEXED_COLOUR;
  } else if (memcmp(type, "PLTE", 4) == 0) {
    if (png->has_palette || png->has_data) {
      return "a PLTE chunk must come before the data, and only once";
    }
    png->has_palette = true;
  } else if (memcmp(type, "IEND", 4) == 0) {
    png->ended = true;
    return png->has_data ? NULL : "an IDAT chunk must come before IEND";
  }
  return NULL;
}

/* Damage is a finding, so the status is ASSAY_OK unless the host asks to stop. */
static assay_status validate(const assay_call* call) {
  const uint64_t size = call->bytes.size;
  image png = {.call = call, .bytes = (const uint8_t*)call->bytes.data};
  if (size < SIGNATURE_SIZE || memcmp(png.bytes, "\x89PNG\r\n\x1A\n", SIGNATURE_SIZE) != 0) {
    report(&png, ASSAY_SEVERITY_ERROR, 0, "png.signature", "the PNG signature is missing");
    return ASSAY_OK;
  }
  fill_crc_table(png.crc_table);

  uint64_t at = SIGNATURE_SIZE;
  while (!png.ended) {
    if (size - at < FRAME_SIZE || big_endian(png.bytes + at) > size - at - FRAME_SIZE) {
      report(&png, ASSAY_SEVERITY_ERROR, at, "png.truncated", "the file ends before IEND does");
      return ASSAY_OK;
    }
    const uint32_t length = big_endian(png.bytes + at);
    if (check_crc(&png, at + 4, at + 8 + length) != ASSAY_OK) {
      return ASSAY_STOPPED;
    }
    const char* fault = misplacement(&png, png.bytes + at + 4, length);
    if (fault != NULL) {
      report(&png, ASSAY_SEVERITY_ERROR, at, "png.order", fault);
      return ASSAY_OK;
    }
    at += FRAME_SIZE + (uint64_t)length;
  }
  if (at < size) {
    report(&png, ASSAY_SEVERITY_WARNING, at, "png.trailing", "bytes follow the IEND chunk");
  }
  return ASSAY_OK;
}

const void* assay_plugin_entry(const char* interface_id, const char* name) {
  static const assay_validator validator = {sizeof validator, validate};
  const bool is_ours = strcmp(interface_id, ASSAY_VALIDATOR_ID) == 0 && strcmp(name, "png") == 0;
  return is_ours ? &validator : NULL;
}
