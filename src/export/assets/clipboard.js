// Copies an exec's command, and says if the copy is not all of the original.
/* global byId */
/* exported announce, copyCommand */
'use strict';

// A word as command_line.c quotes it.
const FIRST_WORD = /^(?:\$'(?:\\.|[^\\'])*'|'[^']*'|\\'|[^ ])*/;
const ANNOUNCEMENT_MS = 4000;
let announcementTimer = null;

function announce(text) {
  byId('announcement').textContent = text;
  clearTimeout(announcementTimer);
  announcementTimer = setTimeout(() => byId('announcement').replaceChildren(), ANNOUNCEMENT_MS);
}

/** navigator.clipboard is missing from a page served by plain HTTP, as CI artifacts often are. */
function copyText(text) {
  const supply = event => {
    event.clipboardData.setData('text/plain', text);
    event.preventDefault();
  };
  document.addEventListener('copy', supply);
  const isCopied = document.execCommand('copy');
  document.removeEventListener('copy', supply);
  return isCopied;
}

/** A line for bash that runs the same file in the same folder, and leaves the reader's shell where it is. */
function runnableCommand(exec) {
  const program = exec.run.text('quotedProgram', exec);
  const command = program ? exec.command.replace(FIRST_WORD, () => program) : exec.command;
  const {quotedCwd} = exec.run.context(exec);
  if (quotedCwd) {
    return `(cd ${quotedCwd} && ${command})`;
  }
  return program && program.startsWith('exec ') ? `(${command})` : command;
}

function describeCopy(exec, hasMasks) {
  if (exec.isCut) {
    return 'Copied, but strace cut these arguments, so it will not run as the original did.';
  }
  if (hasMasks) {
    return 'Copied, with *** in place of each secret.';
  }
  if (!exec.path || /^\/(proc|dev\/fd)\//.test(exec.path)) {
    return 'Copied, but the log does not show which file ran, so the copy may run another.';
  }
  return exec.run.context(exec).cwd ? 'Copied the command with its folder, but without its environment.' :
    'Copied the command. The log does not show its folder or its environment.';
}

function copyCommand(exec, isRedacted) {
  const text = exec && runnableCommand(exec);
  if (!exec) {
    announce('Select an exec first.');
  } else if (copyText(text)) {
    announce(describeCopy(exec, isRedacted && text.includes('***')));
  } else {
    announce('The browser did not allow copying. Select the command in the details instead.');
  }
}
