# Every target sets up what it needs from a bare Python 3.11 or 3.13: make test PYTHON=python3.13
PYTHON ?= python3
BLENDER ?= blender
VENV ?= .venv-$(shell $(PYTHON) -c 'import sys; print("%d.%d" % sys.version_info[:2])')
VENV := $(VENV)
RUN := $(VENV)/bin/python
EXTRAS ?= test
LINT := .venv-lint

.PHONY: setup readers video-files test test-blender test-window test-random lint zip benchmark demo

setup: $(VENV)/ready

$(VENV)/ready: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(RUN) -m pip install --quiet --editable ".[$(EXTRAS)]"
	touch $@

demo: setup
	$(VENV)/bin/signlang make \
		"[happy=0.6: HELLO], IX:me NAME fs-ANNA. [whq: IX:you NAME WHAT]" -o demo.mp4 --size 960x540

test: setup
	$(RUN) -m pytest $(ARGS)

# Other people's readers and the lesson viewer. Their tests also need Chromium, and skip without either.
readers:
	npm install --silent --no-save --prefix build/npm gltf-validator@2.0.0-dev.3.10 \
		playwright-core@1.66.1 three@0.188.0 x_ite@15.0.1

# The files of `signlang get video` for this Python, with which the tests read video without MediaPipe.
video-files: setup
	$(RUN) -m pip download --quiet --no-deps --only-binary :all: --dest build/video \
		ai-edge-litert==2.4.1 flatbuffers==25.12.19 opencv-python-headless==5.0.0.93
	npm pack --silent --pack-destination build/video @mediapipe/holistic@0.5.1675471629
	tar -xzf build/video/mediapipe-holistic-*.tgz -C build/video --strip-components 1 \
		package/pose_landmark_full.tflite package/holistic_solution_packed_assets.data \
		package/holistic_solution_packed_assets_loader.js

# The same suite in a real Blender, whose Python needs pytest.
test-blender: zip
	$(RUN) -m pytest -p pytest-blender --blender-executable "$(BLENDER)" $(ARGS)

# Walks through the real window, under Xvfb. PICTURES=docs/images renews the manual's pictures.
test-window: setup
	SIGNLANG_BLENDER="$(BLENDER)" SIGNLANG_PICTURES="$(PICTURES)" $(RUN) -m pytest tests/test_window.py $(ARGS)

SEED ?= 1
test-random: setup
	SIGNLANG_RANDOM="$(SEED) 1000" $(RUN) -m pytest tests/test_random_editing.py

zip: setup
	$(RUN) tools/build_zip.py dist

benchmark: setup
	$(RUN) benchmarks/run.py $(ARGS)

# Blender's stubs cannot share an environment with bpy itself.
$(LINT)/ready: Makefile
	$(PYTHON) -m venv $(LINT)
	$(LINT)/bin/python -m pip install --quiet ruff==0.14.* mypy==1.18.* fake-bpy-module-4-5 "numpy<2.4" charset-normalizer filelock lark snowballstemmer
	touch $@

# Needs Python 3.13. mypy must see the checkout as a package called signlang, whatever the folder's name.
lint: $(LINT)/ready
	$(LINT)/bin/ruff check .
	$(LINT)/bin/ruff format --check .
	link=$$(mktemp -d) && ln -s "$(CURDIR)" $$link/signlang && cd $$link \
		&& "$(CURDIR)/$(LINT)/bin/mypy" --config-file signlang/pyproject.toml \
			--cache-dir "$(CURDIR)/.mypy_cache" -p signlang; \
		status=$$?; rm -r $$link; exit $$status
