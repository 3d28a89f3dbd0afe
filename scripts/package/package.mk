# Installing and packaging: see docs/install.md.

# A checkout may also hold what the examples generate, which a tarball never does.
shipped = $(wildcard $(filter-out %/.gitignore,$(or $(shell git ls-files $1 2>/dev/null), \
	$(shell find $1 -type f ! -path '*/__pycache__/*'))))
# $(call placed,FILES,FOLDER,PLACE): FILES lie under FOLDER, and keep their paths under PLACE.
placed = $(foreach file,$1,$(file):$3/$(file:$2%=%))

# Each is SOURCE:PLACE, with the place relative to PREFIX.
INSTALLED = $(BUILD)/gputune:bin/gputune \
	$(WATCH_LIBRARY):lib/gputune/$(notdir $(WATCH_LIBRARY)) \
	$(call placed,$(wildcard scripts/gputune-*),scripts/,bin) \
	$(BUILD)/gputune.1:share/man/man1/gputune.1 \
	scripts/package/gputune.bash:share/bash-completion/completions/gputune \
	$(call placed,$(wildcard docs/schemas/*.json),docs/,share/gputune) \
	$(call placed,$(call shipped,profiles),profiles/,share/gputune/examples) \
	$(call placed,$(wildcard README.md LICENSE docs/*.md),,share/doc/gputune)

.PHONY: install uninstall dist deb
all: $(BUILD)/gputune.1

$(BUILD)/gputune.1: $(BUILD)/gputune scripts/package/manual
	scripts/package/manual $< >$@

install: $(BUILD)/gputune $(WATCH_LIBRARY) $(BUILD)/gputune.1 install-lib
	@echo 'installing under $(DESTDIR)$(PREFIX)'
	@umask 022 && for pair in $(INSTALLED); do \
		if [ -x "$${pair%:*}" ]; then mode=755; else mode=644; fi; \
		install -D -m $$mode "$${pair%:*}" '$(DESTDIR)$(PREFIX)'/"$${pair#*:}" || exit; \
	done

# By name, so that a profile which was written beside an example stays.
uninstall: uninstall-lib
	@echo 'uninstalling from $(DESTDIR)$(PREFIX)'
	@for pair in $(INSTALLED); do rm -f '$(DESTDIR)$(PREFIX)'/"$${pair#*:}" || exit; done
	@for folder in $(foreach place,lib share share/doc,'$(DESTDIR)$(PREFIX)'/$(place)/gputune); do \
		[ ! -d "$$folder" ] || find "$$folder" -type d -empty -delete || exit; \
	done

dist:
	$(if $(wildcard .git),,$(error make dist packs the last commit, so it needs a git checkout))
	@mkdir -p $(BUILD)
	@git diff --quiet HEAD || echo 'dist: changes that are not committed are left out' >&2
	git archive --prefix=gputune-$(VERSION)/ -o $(BUILD)/gputune-$(VERSION).tar.gz HEAD

deb: all
	MAKE='$(MAKE)' scripts/package/deb $(VERSION) $(BUILD)
