// Copies an exec's command, and says if the copy is not all of the original.
/* global byId */
/* exported announce, copyCommand */
'use strict';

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

function copyCommand(exec, isRedacted) {
  if (!exec) {
    announce('Select an exec first.');
  } else if (!copyText(exec.command)) {
    announce('The browser did not allow copying. Select the command in the details instead.');
  } else if (exec.isCut) {
    announce('Copied, but strace cut these arguments, so it will not run as the original did.');
  } else if (isRedacted && exec.command.includes('***')) {
    announce('Copied, with *** in place of each secret.');
  } else {
    announce('Copied the command.');
  }
}
