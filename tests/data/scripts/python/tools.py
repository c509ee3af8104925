import subprocess

subprocess.run(['/bin/true', 'must18'])


def assist():
    subprocess.run(['/bin/true', 'must19:assist'])
