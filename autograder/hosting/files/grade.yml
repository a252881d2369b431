# For the private course repository: grades the students' repositories with the hidden suites.
#
# Secret     STUDENTS_TOKEN  can read the contents of those repositories, and of the grader's
# Variables  GRADER_URL      the grader's git URL, unless this repository holds the grader
#            GRADER_REF      its branch or tag (optional)
# Files      roster.csv      to report who has no repository (optional)
#            constraints.txt library versions, such as a copy of the kit's requirements.txt (optional)
name: Grade the class

on:
  workflow_dispatch:
    inputs:
      slug:
        description: The students' repositories are named SLUG-USERNAME
        required: true
      assignments:
        description: Assignment ids, separated by spaces (default all)
      organization:
        description: The owner of the students' repositories (default this one's)

permissions: {}

concurrency:
  group: ${{ github.workflow }}-${{ inputs.slug }}-${{ inputs.assignments }}

defaults:
  run:
    shell: bash

jobs:
  grade:
    name: Grade
    runs-on: ubuntu-24.04
    timeout-minutes: 360
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@de0fac2e4500dabe0009e67214ff5f5447ce83dd # v6.0.2
        with:
          persist-credentials: false
      - uses: actions/setup-python@a309ff8b426b58ec0e2a45f0f869d46889d02405 # v6.2.0
        with:
          python-version: "3.13"

      # The only step that has the token. Git gets it from the environment, so no file holds it.
      - name: Clone
        env:
          GH_TOKEN: ${{ secrets.STUDENTS_TOKEN }}
          GRADER_URL: ${{ vars.GRADER_URL }}
          GRADER_REF: ${{ vars.GRADER_REF }}
          OWNER: ${{ inputs.organization || github.repository_owner }}
          PRIVATE: ${{ github.event.repository.private }}
          SLUG: ${{ inputs.slug }}
        run: |
          stop() { echo "::error::$1"; exit 1; }
          [[ $PRIVATE == true ]] || stop "This repository is public, so the grades would be too."
          [[ $GH_TOKEN ]] || stop "Set the secret STUDENTS_TOKEN."
          [[ $GRADER_URL || -d autograder/records ]] || stop "Set the variable GRADER_URL."
          read -r SLUG <<< "$SLUG"
          read -r OWNER <<< "$OWNER"
          SLUG=${SLUG%-}
          [[ $SLUG =~ ^[[:alnum:]][[:alnum:]._-]*$ ]] || stop "The slug is no repository's name."
          [[ $OWNER =~ ^[[:alnum:]][[:alnum:]_-]*$ ]] || stop "The organization is no GitHub name."

          export GIT_TERMINAL_PROMPT=0 GIT_LFS_SKIP_SMUDGE=1 GIT_CONFIG_COUNT=2
          export GIT_CONFIG_KEY_0=credential.helper GIT_CONFIG_VALUE_0=
          export GIT_CONFIG_KEY_1="credential.$GITHUB_SERVER_URL.helper"
          export GIT_CONFIG_VALUE_1="!f() { echo username=x-access-token; echo password=\$GH_TOKEN; }; f"
          if [[ $GRADER_URL ]]; then
            git clone --quiet ${GRADER_REF:+--branch "$GRADER_REF"} -- "$GRADER_URL" "$RUNNER_TEMP/grader" ||
              stop "The grader could not be cloned. Check GRADER_URL, GRADER_REF and the token."
          fi

          gh repo list "$OWNER" --limit 100000 --json name,isTemplate > "$RUNNER_TEMP/listed.json"
          names=$(jq -r --arg prefix "${SLUG,,}-" '.[] | select(.isTemplate | not) | .name
            | select(ascii_downcase | startswith($prefix))' "$RUNNER_TEMP/listed.json")
          clone() {
            rm -rf "$2"
            timeout 300 git clone --quiet -- "$GITHUB_SERVER_URL/$OWNER/$1" "$2" 2>&1 |
              tr -c '[:alnum:] ./_\n-' ' '  # Git's errors quote file names, which students choose.
          }
          for name in $names; do
            [[ ${OWNER,,}/${name,,} == "${GITHUB_REPOSITORY,,}" ]] && continue
            [[ ${GRADER_URL%.git} == */"$OWNER/$name" ]] && continue
            folder=$RUNNER_TEMP/clones/$SLUG-submissions/$SLUG${name:${#SLUG}}
            clone "$name" "$folder" || clone "$name" "$folder" || {
              # An unreadable file makes the row "could not be graded", which is not a zero.
              rm -rf "$folder"
              mkdir -p "$folder"
              touch "$folder/repository-could-not-be-cloned.ipynb"
              echo "$name" >> "$RUNNER_TEMP/not-cloned"
            }
          done
          [[ -d $RUNNER_TEMP/clones ]] || stop "The token sees no repository named $OWNER/$SLUG-USERNAME."

      - name: Install
        run: |
          grader=.
          [[ -d $RUNNER_TEMP/grader ]] && grader=$RUNNER_TEMP/grader
          touch constraints.txt
          pip install --quiet --constraint constraints.txt "$grader"

      - name: Grade
        env:
          ASSIGNMENTS: ${{ inputs.assignments }}
        run: |
          read -ra ids <<< "${ASSIGNMENTS//,/ }"
          options=("${ids[@]/#/--assignment=}")
          [[ -f roster.csv ]] && options+=(--roster roster.csv)
          # The summary quotes students' file names, which must not become workflow commands.
          resume=$(cat /proc/sys/kernel/random/uuid)
          echo "::stop-commands::$resume"
          trap 'echo "::$resume::"' EXIT
          autograder grade "$RUNNER_TEMP"/clones/* --out "$RUNNER_TEMP/grades" "${options[@]}" 2>&1

      - name: Upload grades and feedback
        if: ${{ !cancelled() }}
        uses: actions/upload-artifact@b7c566a772e6b6bfb58ed0dc250532a479d7789f # v6.0.0
        with:
          name: grades
          retention-days: 30
          path: |
            ${{ runner.temp }}/grades/grades.csv
            ${{ runner.temp }}/grades/report.html
            ${{ runner.temp }}/grades/feedback
            ${{ runner.temp }}/grades/results

      - name: Report what was not cloned
        if: ${{ !cancelled() }}
        run: |
          [[ -f $RUNNER_TEMP/not-cloned ]] || exit 0
          while read -r name; do
            echo "::error::$name could not be cloned, so it has no grade yet."
            echo "- \`$name\` could not be cloned, so it has no grade yet." >> "$GITHUB_STEP_SUMMARY"
          done < "$RUNNER_TEMP/not-cloned"
          exit 1
