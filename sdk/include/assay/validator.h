/* A validator judges whether bytes keep their format's rules. */
#ifndef ASSAY_VALIDATOR_H
#define ASSAY_VALIDATOR_H

#include <assay/plugin.h>

#define ASSAY_VALIDATOR_ID "assay.validator/1"

typedef struct assay_validator {
  uint32_t size;
  /* Reports findings and facts. ASSAY_OK with only warnings, or none, means `valid`. */
  assay_status (*validate)(const assay_call* call);
} assay_validator;

#endif
