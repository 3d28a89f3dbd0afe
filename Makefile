# `make` builds build/gputune and `make check` tests it. Neither installs packages: scripts/deps does.
VERSION := 0.2.0
BUILD ?= build
PREFIX ?= /usr/local
CFLAGS ?= -O2 -g

PACKAGES := yaml-0.1 jansson hwloc libpcre2-8 libxxhash libdw OpenCL
GT_CPPFLAGS := -iquote tuner -iquote . -Iinclude -D_GNU_SOURCE -DCL_TARGET_OPENCL_VERSION=300 \
	-DCL_USE_DEPRECATED_OPENCL_1_2_APIS -DGT_VERSION='"$(VERSION)"' \
	$(shell pkg-config --cflags $(PACKAGES) 2>/dev/null)
GT_CFLAGS := -std=c11 -pthread -Wall -Wextra
LIBS ?= $(shell pkg-config --libs $(PACKAGES)) -lcsv
GT_LIBS = $(LIBS) -lm -ldl -pthread

# $(call require,PACKAGES,GROUP) stops a recipe, naming what is missing and the group that has it.
absent = $(shell command -v $(firstword $(CC)) >/dev/null || echo $(firstword $(CC)); \
	command -v pkg-config >/dev/null || { echo pkg-config; exit; }; \
	pkg-config --exists $1 || for name in $1; do pkg-config --exists $$name || echo $$name; done)
require = $(if $(call absent,$1),$(error not installed: $(call absent,$1). \
	On Debian or Ubuntu, run `scripts/deps $2`))

COMPILE = $(call require,$(PACKAGES),build)$(CC) $(GT_CPPFLAGS) $(CPPFLAGS) $(GT_CFLAGS) $(CFLAGS) \
	-MMD -MP
LINK = $(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^

SOURCES := $(filter-out tuner/lib/% tuner/watch/%,$(sort $(shell find $(wildcard tuner advisors) -name '*.c')))
CLI_OBJECTS := $(patsubst %.c,$(BUILD)/%.o,$(filter tuner/cli/%,$(SOURCES)))
CORE_OBJECTS := $(patsubst %.c,$(BUILD)/%.o,$(filter-out tuner/cli/%,$(SOURCES)))

# Further warnings for the product alone, since Check's macros would not pass them.
$(CLI_OBJECTS) $(CORE_OBJECTS): GT_CFLAGS += $(WARNINGS)

.DELETE_ON_ERROR:
.PHONY: all clean
all: $(BUILD)/gputune

$(BUILD)/gputune: $(CLI_OBJECTS) $(BUILD)/core.a
	$(LINK) $(GT_LIBS)

$(BUILD)/core.a: $(CORE_OBJECTS)
	rm -f $@
	$(AR) qcs $@ $^

$(BUILD)/%.o: %.c Makefile
	@mkdir -p $(@D)
	$(COMPILE) -c -o $@ $<

clean:
	rm -rf $(BUILD)

include tuner/lib/lib.mk
include tuner/watch/watch.mk
include scripts/package/package.mk
include tests/tests.mk
-include $(CLI_OBJECTS:.o=.d) $(CORE_OBJECTS:.o=.d)
