# `make demo` and `make test` each work alone on a Debian machine that has only Rust and make.

SUDO := $(if $(filter 0,$(shell id -u)),,sudo)
FUZZ_SECONDS ?= 300
PANE := earwitness-picture

.PHONY: demo test install wheels bench accuracy fuzz picture alsa

demo: alsa
	cargo run --release --locked -- demo

test: alsa
	cargo test --locked

install: alsa
	cargo install --locked --path .

# Needs Python 3.10 or later. Then: pip install --no-index --find-links target/wheels earwitness-cli
wheels: alsa
	.ci/wheels --release

# Needs sox, ffmpeg and GNU time; times hotato too if it is on PATH.
bench: alsa
	cargo build --release --locked
	python3 bench/run.py target/release/earwitness target/bench $(REAL_CALLS)
	python3 bench/replay.py target/release/earwitness target/bench

# Rewrites the tables of docs/accuracy.md, or only those in PARTS. PROGRAM is measured in place of a new build.
# Needs git, ffmpeg and Python 3.11 with venv.
accuracy: $(if $(PROGRAM),,alsa)
	$(if $(PROGRAM),,cargo build --release --locked)
	python3 -m venv target/accuracy/python
	target/accuracy/python/bin/pip install --quiet --constraint .ci/requirements.txt numpy jiwer whisper-normalizer
	target/accuracy/python/bin/python bench/accuracy/renew.py $(or $(PROGRAM),target/release/earwitness) target/accuracy $(PARTS)

# Needs a C++ compiler. FUZZ_SECONDS is for each target.
fuzz:
	fuzz/run $(FUZZ_SECONDS)

# Needs tmux, Pillow and the DejaVu fonts.
picture: alsa
	cargo build --release --locked
	tmux -u new-session -d -s $(PANE) -x 120 -y 37 \
	  'LC_ALL=C.UTF-8 target/release/earwitness demo --call broken-contract --reviewer qa'
	sleep 2 && tmux send-keys -t $(PANE) n && sleep 1
	python3 fixtures/screenshot.py $(PANE) assets/screenshot.png; tmux kill-session -t $(PANE)

alsa:
	@if [ "$$(uname)" = Linux ] && ! { pkg-config --exists alsa && command -v cc; } >/dev/null 2>&1; then \
	  echo "Playback needs the ALSA headers. Installing libasound2-dev, pkg-config and gcc with apt-get."; \
	  $(SUDO) apt-get update -qq && $(SUDO) apt-get install -y -qq libasound2-dev pkg-config gcc libc6-dev; \
	fi
